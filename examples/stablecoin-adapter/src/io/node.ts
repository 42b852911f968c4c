import { chain } from "holdbook";
import { type Address, createPublicClient, erc20Abi, formatUnits, http } from "viem";
import type { Node } from "../ports.js";

const TIMEOUT_MS = 10_000;
const MAX_ERROR_LENGTH = 100_000;

/** Whoever asked decides when to try again, so viem neither retries nor caches. */
export function viemNode(url: string): Node {
  const transport = http(url, { retryCount: 0, timeout: TIMEOUT_MS });
  // With CCIP on, a token contract could send us to a URL of its choice.
  const client = createPublicClient({ transport, cacheTime: 0, ccipRead: false });
  const fail = discreetly(url);
  return {
    request: (call) => (client.request as Node["request"])(call).catch(fail),
    head: () => client.getBlockNumber().catch(fail),
    async balance(owner, token, blockNumber) {
      const reading = token.address
        ? client.readContract({
            abi: erc20Abi,
            address: token.address as Address,
            functionName: "balanceOf",
            args: [owner as Address],
            blockNumber,
          })
        : client.getBalance({ address: owner as Address, blockNumber });
      const units = await reading.catch(fail);
      const [whole, fraction = ""] = formatUnits(units, token.decimals).split(".");
      return token.decimals ? `${whole}.${fraction.padEnd(token.decimals, "0")}` : `${whole}`;
    },
  };
}

/**
 * Rethrows viem's error with its cause and without the URL's secrets. viem's own message has the
 * whole URL, and some providers repeat the key in theirs.
 */
function discreetly(url: string) {
  const hide = (text: string) => {
    // Cutting can split a character, and the book takes only well-formed text.
    const message = Buffer.from(text.slice(0, MAX_ERROR_LENGTH)).toString();
    return chain.sanitizeError({ message, url });
  };

  return (error: Error): never => {
    const causes = [Object(error)];
    while (causes.at(-1).cause instanceof Error) causes.push(causes.at(-1).cause);
    const { code, details } = Object(error);
    const root = causes.at(-1);
    const status = causes.find((link) => link.status)?.status;
    const words = [status && `HTTP ${status}`, root.details || root.shortMessage || root.message];
    const message = hide(words.filter(Boolean).join(": ") || error.name).slice(0, 300);
    const name = root.name === "TimeoutError" ? root.name : error.name;
    throw Object.assign(new Error(message), { name, code, details: hide(`${details ?? message}`) });
  };
}
