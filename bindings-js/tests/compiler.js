import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import ts from "typescript";

/** Writes the files to `folder`, and gives what `tsc --strict` finds, as `file: message`. */
export function typeErrors(folder, files, options = {}) {
  const paths = Object.entries(files).map(([name, text]) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  });
  const program = ts.createProgram(paths, {
    strict: true,
    noEmit: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: ["node"],
    ...options,
  });
  // Holdbook's own declarations are checked too, as they are for a user without skipLibCheck.
  const own = program.getSourceFiles().filter((file) => !file.fileName.includes("node_modules"));
  return own
    .flatMap((file) => ts.getPreEmitDiagnostics(program, file))
    .map(({ file, messageText }) => {
      return `${basename(file?.fileName ?? "")}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
    });
}
