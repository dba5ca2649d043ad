# What Rails would set up for delayed_job: a database, and its table of jobs.
require "logger"
require "active_record"
require "delayed_job_active_record"
require_relative "jobs"

ActiveRecord::Base.configurations = {
  default_env: { adapter: "sqlite3", database: File.join(__dir__, "jobs.sqlite3"), timeout: 60_000 }
}
ActiveRecord::Base.establish_connection
ActiveRecord::Base.connection.create_table(:delayed_jobs, if_not_exists: true) do |table|
  table.integer :priority, :attempts, default: 0
  table.text :handler, :last_error
  table.datetime :run_at, :locked_at, :failed_at
  table.string :locked_by, :queue
  table.timestamps
end
Delayed::Worker.sleep_delay = 0.2
