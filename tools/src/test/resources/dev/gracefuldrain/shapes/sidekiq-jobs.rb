# Sidekiq jobs that keep the same records as records.py.
class RecordedJob
  include Sidekiq::Worker

  def perform(name)
    stem = File.join(__dir__, "records", name)
    File.write("#{stem}.started", "#{Process.pid}\n", mode: "a")
    sleep 0.05 until File.exist?("#{stem}.finish")
    leave_a_daemon if name == "daemonises"
    File.write("#{stem}.finished", "")
  end

  private

  # The fork keeps the title that Sidekiq had at this moment.
  def leave_a_daemon
    Process.wait(fork do
      Process.daemon
      sleep
    end)
  end
end
