// One job. Usage: task.js JOB
const fs = require("fs");

const stem = `${__dirname}/records/${process.argv[2]}`;
fs.writeFileSync(`${stem}.started`, `${process.pid}\n`);
const timer = setInterval(() => {
  if (!process.argv[2].startsWith("short") && !fs.existsSync(`${stem}.finish`)) return;
  fs.writeFileSync(`${stem}.finished`, "");
  clearInterval(timer);
}, 100);
