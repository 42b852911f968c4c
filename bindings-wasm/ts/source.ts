declare const process: {
  getBuiltinModule(name: "node:fs"): { readFileSync(url: URL): Uint8Array };
};

/** Node cannot fetch a file, and an import of node:fs would trouble every bundler. */
export function moduleAt(url: URL): Promise<Response> | Uint8Array {
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs").readFileSync(url);
  return fetch(url);
}
