// Starts the Alto bundler on a free port of loopback. By itself it listens on every interface.

import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    console.log(`Listening on 127.0.0.1:${this.address().port}`);
  });
};
await import("./node_modules/@pimlico/alto/esm/cli/alto.js");
