import { GracefulDrainComponent } from "graceful-drain";

new GracefulDrainComponent("jobs", {
  autoScalingGroup: "indexers",
  // @ts-expect-error: the types refuse this too.
  steps: [{ type: "process", pidfile: "/run/indexer.pid" }],
  timeuot: "30m",
});
