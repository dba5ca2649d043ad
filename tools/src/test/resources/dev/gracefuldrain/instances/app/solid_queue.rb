# Stands in for Solid Queue, with its titles and signals. Jobs run in a thread, and get 5 s after TERM.
require_relative "records"

module SolidQueue
  def self.work(title)
    $0 = title
    stopping = false
    %w[TERM INT].each { |name| trap(name) { stopping = true } }
    trap("QUIT") { exit! 1 }
    pool = Thread.new { (name = Records.take) ? Records.run(name) : sleep(0.1) until stopping }
    sleep 0.05 until stopping
    pool.join(5)
    exit! 0
  end

  def self.supervise
    parent = Process.ppid
    stopping = false
    %w[TERM INT].each { |name| trap(name) { stopping = true } }
    until stopping
      worker = fork { work("solid-queue-worker(1.2.1): waiting for jobs in *") }
      $0 = "solid-queue-fork-supervisor(1.2.1): supervising #{worker}"
      until stopping || (ended = Process.wait(worker, Process::WNOHANG))
        sleep 0.1
        stopping ||= Process.ppid != parent
      end
    end
    Process.kill("TERM", worker) && Process.wait(worker) unless ended
    exit! 0
  end
end

SolidQueue.work("solid-queue-async-supervisor(1.2.1): supervising worker") if $0 == __FILE__
