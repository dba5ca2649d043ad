require_relative "records"

task(:report) { Records.run(ENV.fetch("JOB")) }
