import { readFile } from "node:fs/promises";
import { ticketing as rules } from "../../bindings-js/src/generated/rules.js";
import type {
  SeatPlan,
  TicketingParseWorkbookInput,
} from "../../bindings-js/src/generated/values.js";

type ReadPlanOptions = Omit<TicketingParseWorkbookInput, "content"> & {
  /** The encoding of a text file as `TextDecoder` names it, such as `euc-kr`. UTF-8 unless given. */
  encoding?: string;
};

/** Reads an `.xlsx` file with `parseWorkbook`, and CSV or a pretix plan with `parsePlan`. */
async function readPlan(
  path: string | URL,
  { encoding, ...options }: ReadPlanOptions = {},
): Promise<SeatPlan> {
  const bytes = await readFile(path);
  if (String(path).toLowerCase().endsWith(".xlsx")) {
    return rules.parseWorkbook({ ...options, content: bytes.toString("base64") });
  }
  // The core refuses the replacement character that stands for any other bytes, with its line.
  return rules.parsePlan({ ...options, text: new TextDecoder(encoding).decode(bytes) });
}

/** Ticketing's pure rules, and `readPlan`. */
export const ticketing: typeof rules & { readPlan: typeof readPlan } = { ...rules, readPlan };
