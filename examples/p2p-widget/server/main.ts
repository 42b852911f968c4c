import { parseArgs } from "node:util";
import { serve } from "./service.js";

try {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "8100" },
      database: { type: "string", default: "sqlite:///p2p-widget.db" },
    },
  });
  const service = await serve({ database: values.database, port: Number(values.port) });
  console.log(`Open ${service.url} and make a link. Ctrl-C stops the server.`);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, service.stop);
} catch (error) {
  console.error(`Cannot start: ${(error as Error).message}`);
  process.exit(1);
}
