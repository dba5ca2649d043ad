# A poller with two threads, which finish their jobs on TERM.
require_relative "records"

stopping = false
trap("TERM") { stopping = true }
Array.new(2) { Thread.new { (name = Records.take) ? Records.run(name) : sleep(0.1) until stopping } }.each(&:join)
