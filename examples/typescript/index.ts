import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { GracefulDrainComponent } from "graceful-drain";

const config = new pulumi.Config();

const workers = new aws.autoscaling.Group("workers", {
  launchTemplate: { name: "workers" },
  vpcZoneIdentifiers: [config.require("subnet")],
  minSize: 1,
  maxSize: 10,
});

const drain = new GracefulDrainComponent("jobs", {
  autoScalingGroup: workers.name,
  steps: [{ type: "process", pidFile: "/run/worker.pid" }],
  timeout: "30m",
  attachPolicyToRole: "workers",
  // An SSM agent can take an hour to notice its new rights, so the first update makes no hook.
  mode: config.getBoolean("enforce") ? "enforce" : "observe",
});

export const alarmTopic = drain.alarmTopic;
export const hook = drain.hook;
