require "sidekiq"
require_relative "jobs"

class SidekiqJob
  include Sidekiq::Worker

  def perform(name) = Job.new(name).perform
end
