require File.expand_path("jobs")

run(lambda do |env|
  Job.new(env["PATH_INFO"]).perform
  [200, { "content-length" => "4" }, ["done"]]
end)
