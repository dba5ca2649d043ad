// A BullMQ worker that keeps the same records as records.py. With a name, it only adds that job to the queue.
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");
const { Queue, Worker } = require("bullmq");

const options = { connection: { host: "127.0.0.1" } };
const record = (name) => `${__dirname}/records/${name}`;

async function run(job) {
  fs.writeFileSync(record(`${job.name}.started`), `${process.pid}\n`);
  while (!fs.existsSync(record(`${job.name}.finish`))) await sleep(50);
  fs.writeFileSync(record(`${job.name}.finished`), "");
}

if (process.argv[2]) {
  const queue = new Queue("jobs", options);
  queue.add(process.argv[2], {}).then(() => queue.close());
} else {
  const worker = new Worker("jobs", run, options);
  for (const signal of ["TERM", "INT"]) {
    process.on(`SIG${signal}`, () => {
      fs.appendFileSync(record("signals"), `worker ${process.pid} ${signal}\n`);
      worker.close().then(() => process.exit(0));
    });
  }
}
