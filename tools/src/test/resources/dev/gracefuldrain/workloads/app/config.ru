require File.expand_path("jobs")

run(lambda do |env|
  # Passenger asks for / as it starts.
  Job.new(env["PATH_INFO"]).perform unless env["PATH_INFO"] == "/"
  [200, { "content-length" => "4" }, ["done"]]
end)
