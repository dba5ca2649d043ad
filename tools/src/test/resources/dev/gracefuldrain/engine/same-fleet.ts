import * as aws from "@pulumi/aws";
import { GracefulDrainFleet } from "graceful-drain";

const ireland = new aws.Provider("ireland", { region: "eu-west-1" });

const fleet = new GracefulDrainFleet(
  "fleet",
  {
    dispatcher: "shared",
    tags: { team: "shop" },
    logRetentionDays: 7,
    defaults: { attachPolicyToRole: "workers", timeout: "30m" },
    environments: {
      jobs: {
        autoScalingGroup: "indexers",
        steps: ["sidekiq", { type: "process", pidFile: "/run/indexer.pid", signal: "QUIT" }],
        after: ["sync"],
      },
      gone: { autoScalingGroup: "gone", onMissing: "skip" },
    },
    discover: [{ name: ["shop-*"], settings: { steps: [{ type: "port", port: 8080 }] } }],
  },
  { providers: [ireland] },
);

export const { environments, skipped, runAfterRemoval, dashboard, alarmTopic, deadLetterQueue, scriptLogGroup } = fleet;
