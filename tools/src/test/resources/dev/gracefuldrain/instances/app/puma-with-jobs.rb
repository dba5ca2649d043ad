# As with Solid Queue's plugin, puma forks the supervisor, and each stops the other.
require File.expand_path("solid_queue")

jobs = Class.new(Puma::Plugin) do
  def start(launcher)
    watcher = supervisor = nil
    launcher.events.on_booted do
      supervisor = fork { SolidQueue.supervise }
      watcher = Thread.new { Process.wait(supervisor) && Process.kill("INT", Process.pid) }
    end
    launcher.events.register(:on_stopped) do
      trap("INT", "IGNORE")
      Process.kill("INT", supervisor) && watcher.join if watcher.alive?
    end
  end
end
Puma::Plugins.register("solid_queue", jobs)
plugin "solid_queue"
