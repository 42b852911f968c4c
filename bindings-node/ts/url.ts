// A database's URL, as the core reads it. No error here quotes the URL, which may hold a password.

import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import { invalidInput, withCoreErrors } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";

/** What a URL asks of TLS. `ca`, `cert` and `key` are the paths of files. */
export interface Tls {
  mode: "disable" | "prefer" | "require" | "verify-ca" | "verify-full";
  ca: string | null;
  cert: string | null;
  key: string | null;
}

export interface ServerUrl {
  host: string | null;
  socket: string | null;
  port: number | null;
  user: string | null;
  password: string | null;
  database: string | null;
  applicationName: string | null;
  options: string | null;
  connectionLimit: number;
  tls: Tls;
}

type DatabaseUrl =
  | { dialect: "sqlite"; file: string }
  | { dialect: "postgresql" | "mysql"; server: ServerUrl; schema: string | null };

export function readUrl(url: string): DatabaseUrl {
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith("PGSSL"));
  const json = JSON.stringify(Object.fromEntries(variables));
  return JSON.parse(withCoreErrors(() => addon.databaseUrl(url, json)));
}

/** The parts that the URL has, since the drivers fill in only those that are left out. */
export function present<Parts extends object>(parts: Parts) {
  const entries = Object.entries(parts).filter(([, part]) => part !== null);
  return Object.fromEntries(entries) as { [Name in keyof Parts]?: NonNullable<Parts[Name]> };
}

/** As options of `node:tls`. Whether the host is checked is for each driver to set. */
export function tlsOptions(tls: Tls) {
  const files: { ca?: string; cert?: string; key?: string } = {};
  for (const name of ["ca", "cert", "key"] as const) {
    const path = tls[name];
    try {
      if (path !== null) files[name] = readFileSync(path, "utf8");
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw invalidInput("database", `names a TLS ${name} file that cannot be read: ${code}`);
    }
  }
  const rejectUnauthorized = tls.mode === "verify-ca" || tls.mode === "verify-full";
  return { ...files, rejectUnauthorized } satisfies ConnectionOptions;
}
