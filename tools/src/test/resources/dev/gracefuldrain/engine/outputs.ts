import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { GracefulDrainComponent, GracefulDrainFleet } from "graceful-drain";

const role = new aws.iam.Role("worker", { assumeRolePolicy: "{}" });
const topic = new aws.sns.Topic("alerts");
const [first, second] = ["first", "second"].map((name) => new aws.autoscaling.Group(name, { minSize: 0, maxSize: 1 }));

// The stand-in provider knows a name at preview, but no id.
const fleet = new GracefulDrainFleet("fleet", {
  dispatcher: "shared",
  alarmTopic: topic.arn,
  defaults: { attachPolicyToRole: role.id, steps: ["nginx"] },
  environments: {
    first: { autoScalingGroup: first.id, after: [pulumi.interpolate`echo ${topic.arn}`] },
    second: { autoScalingGroup: second.id, tags: { topic: topic.id } },
    gone: { autoScalingGroup: "gone", onMissing: "skip" },
  },
});

const secret = new GracefulDrainComponent(
  "shop-web",
  { steps: ["nginx"], after: [pulumi.secret("notify hunter2")] },
  { protect: true, dependsOn: [second] },
);

// Pulumi asks for all these at once, and each needs threads of the provider.
for (const name of ["a", "b", "c", "d", "e"]) {
  new GracefulDrainComponent(name, { autoScalingGroup: name, onMissing: "skip" });
}

export const skipped = fleet.skipped;
export const hook = secret.hook;
