# Sidekiq jobs. With CALLS set, each needs an answer from that local port as it ends.
require "socket"
require_relative "records"

class RecordedJob
  include Sidekiq::Worker

  def perform(name)
    Records.run(name) do
      next unless ENV["CALLS"]

      TCPSocket.open("127.0.0.1", ENV["CALLS"]) do |server|
        server.write("GET / HTTP/1.0\r\n\r\n")
        raise "no answer" unless server.gets.to_s.include?(" 200 ")
      end
    end
  end
end
