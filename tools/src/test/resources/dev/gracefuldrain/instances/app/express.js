// A web application as most are written: it has no handler for any signal.
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");

require("http")
  .createServer(async (request, response) => {
    const stem = __dirname + request.url;
    fs.writeFileSync(`${stem}.started`, `${process.pid}\n`);
    while (!fs.existsSync(`${stem}.finish`)) await sleep(50);
    fs.writeFileSync(`${stem}.finished`, "");
    response.end("done");
  })
  .listen(8000, "127.0.0.1");
