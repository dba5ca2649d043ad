// A poller that runs each job as a child program. Usage: poller.js SIGNAL [PORT_FOR_METRICS]
const fs = require("fs");
const execFile = require("util").promisify(require("child_process").execFile);
const { setTimeout: sleep } = require("timers/promises");

let stopping = false;
process.on(process.argv[2], () => (stopping = true));
if (process.argv[3]) require("http").createServer((_, response) => response.end()).listen(process.argv[3], "127.0.0.1");

(async () => {
  while (!stopping) {
    const [name] = fs.readdirSync(`${__dirname}/queue`).sort();
    if (name) {
      fs.unlinkSync(`${__dirname}/queue/${name}`);
      await execFile("/usr/bin/python3", ["-S", `${__dirname}/program.py`, "task", name]);
    } else await sleep(100);
  }
  process.exit(0);
})();
