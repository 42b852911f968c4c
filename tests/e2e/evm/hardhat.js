// Serves hardhat's node on a free port. Its own command would also fetch a banner from the web.

import hardhat from "hardhat";

const { provider } = hardhat.network;
const server = await hardhat.run("node:create-server", {
  hostname: "127.0.0.1",
  port: 0,
  provider,
});
const { address, port } = await server.listen();
console.log(`Listening on ${address}:${port}`);
