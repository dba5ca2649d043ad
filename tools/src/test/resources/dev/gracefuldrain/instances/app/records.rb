# The queue and the records of records.py, for Ruby.
module Records
  def self.take
    Dir.children("#{__dir__}/queue").sort.find do |name|
      File.unlink("#{__dir__}/queue/#{name}")
    rescue Errno::ENOENT
      false
    end
  end

  # A block is the job's last act.
  def self.run(name)
    stem = "#{__dir__}/records/#{name}"
    File.write("#{stem}.started", "#{Process.pid}\n")
    name.start_with?("short") ? sleep(1) : (sleep 0.05 until File.exist?("#{stem}.finish"))
    yield if block_given?
    File.write("#{stem}.finished", "")
  end
end
