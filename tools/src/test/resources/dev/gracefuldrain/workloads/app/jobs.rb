# A job notes that it started, runs until it is told to finish, and notes that it finished.
Job = Struct.new(:name) do
  def perform
    stem = File.join(__dir__, name)
    File.write("#{stem}.started", "")
    sleep 0.05 until File.exist?("#{stem}.finish")
    File.write("#{stem}.finished", "")
  end
end
