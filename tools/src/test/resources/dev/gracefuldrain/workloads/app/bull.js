// A BullMQ worker that stops as its docs say. With a name, it only adds that job to the queue.
const { existsSync, writeFileSync } = require("fs");
const { setTimeout: sleep } = require("timers/promises");
const { Queue, Worker } = require("bullmq");

const options = { connection: { host: "127.0.0.1" } };

async function run({ name }) {
  writeFileSync(`${name}.started`, "");
  while (!existsSync(`${name}.finish`)) await sleep(50);
  writeFileSync(`${name}.finished`, "");
}

if (process.argv[2]) {
  const queue = new Queue("jobs", options);
  queue.add(process.argv[2], {}).then(() => queue.close());
} else {
  const worker = new Worker("jobs", run, options);
  const stop = () => worker.close().then(() => process.exit(0));
  process.on("SIGINT", stop).on("SIGTERM", stop);
}
