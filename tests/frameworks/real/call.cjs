// Calls generated apps in this process. For each, prints the tables that each kind of caller reached.
const { readFileSync } = require("node:fs");
const { IncomingMessage, ServerResponse } = require("node:http");
const { Socket } = require("node:net");

const { framework, apps } = JSON.parse(readFileSync(0, "utf8"));
process.env.API_SECRET = "made-up";
let reached;

class Pool {
  query(sql) {
    reached.add(sql.split(" ").pop());
  }
}

function load(files, path) {
  const module = { exports: {} };
  const own = (name) => {
    if (name.startsWith("./")) return load(files, `${name.slice(2)}.js`);
    return name === "pg" ? { Pool } : require(name === "express" ? framework : name);
  };
  new Function("require", "module", files[path])(own, module);
  return module.exports;
}

function callExpress(app, method, url, headers) {
  return new Promise((resolve) => {
    const request = Object.assign(new IncomingMessage(new Socket()), { method, url, headers });
    const response = new ServerResponse(request);
    response.end = () => setImmediate(resolve);
    app(request, response, () => resolve());
  });
}

const call = {
  express: callExpress,
  express4: callExpress,
  hono: (app, method, url, headers) => app.request(url, { method, headers }),
  fastify: (app, method, url, headers) => app.inject({ method, url, headers }),
}[framework];

async function main() {
  const results = [];
  for (const { files, requests } of apps) {
    const app = load(files, "server.js");
    const result = {};
    for (const [who, headers] of [["stranger", {}], ["user", { "x-api-key": "made-up" }]]) {
      reached = new Set();
      for (const [method, url] of requests) await call(app, method, url, headers);
      result[who] = [...reached];
    }
    results.push(result);
  }
  console.log(JSON.stringify(results));
}

main();
