run(lambda do |env|
  stem = File.join(Dir.pwd, env["PATH_INFO"])
  File.write("#{stem}.started", "")
  sleep 0.05 until File.exist?("#{stem}.finish")
  File.write("#{stem}.finished", "")
  [200, { "content-length" => "4" }, ["done"]]
end)
