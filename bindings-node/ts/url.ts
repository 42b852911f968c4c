// A server's URL, as the core reads it. No error here quotes the URL, which may hold a password.

import { readFileSync } from "node:fs";
import { invalidInput, withCoreErrors } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";

/** What a URL asks of TLS. `ca`, `cert` and `key` are the paths of files. */
export interface Tls {
  mode: "disable" | "prefer" | "no-verify" | "require" | "verify-ca" | "verify-full";
  ca: string | null;
  cert: string | null;
  key: string | null;
}

/**
 * The URL without its TLS parameters, and what those ask for. `driverParameters` are the further
 * ones that the driver obeys.
 */
export function readServerUrl(
  given: string,
  driverParameters: string[] = [],
): { url: string; tls: Tls | null } {
  const read = JSON.parse(withCoreErrors(() => addon.serverUrl(given, driverParameters)));
  // The host may be left out, for a socket.
  if (!URL.canParse(read.url.replace("@/", "@host/"))) {
    throw invalidInput("database", "is not a valid URL");
  }
  return read;
}

/** The contents of the files, as options of `node:tls`. */
export function readTlsFiles(tls: Tls): { ca?: string; cert?: string; key?: string } {
  const contents: Record<string, string> = {};
  for (const name of ["ca", "cert", "key"] as const) {
    const path = tls[name];
    try {
      if (path !== null) contents[name] = readFileSync(path, "utf8");
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw invalidInput("database", `names a TLS ${name} file that cannot be read: ${code}`);
    }
  }
  return contents;
}
