# A Sidekiq job that keeps its own record, since Sidekiq exits the same way whether it finished a job or killed it.
class RehearsalJob
  include Sidekiq::Worker

  def perform(id, millis)
    stem = File.join(ENV.fetch("JOBS"), id)
    finish_at = Time.now + millis / 1000.0
    note(stem, "started")
    sleep 0.02 until File.exist?("#{stem}.finish") || Time.now >= finish_at
    note(stem, "finished")
  rescue Sidekiq::Shutdown
    note(stem, "interrupted")
    raise
  end

  private

  def note(stem, event)
    File.write("#{stem}.log", "#{event} #{(Time.now.to_r * 1_000_000).to_i} #{Process.pid}\n", mode: "a")
  end
end

Sidekiq.configure_server do |config|
  config.on(:startup) { puts "ready" }
end
