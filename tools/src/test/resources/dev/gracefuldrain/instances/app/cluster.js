// The cluster of Node's manual: the primary has no handler, and replaces each worker that exits.
const cluster = require("cluster");

if (cluster.isPrimary) {
  cluster.fork();
  cluster.on("exit", () => cluster.fork());
} else require(process.argv[3]);
