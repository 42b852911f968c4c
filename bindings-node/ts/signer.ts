// What a runner asks of a wallet's key.

type Hex = `0x${string}`;

interface EvmFields {
  /** The network's chain id. */
  chainId: number;
  /** The nonce that the book gave this attempt. */
  nonce: number;
  /** Left out when the transaction creates a contract. */
  to?: Hex;
  /** The native coin to send, in wei. */
  value: bigint;
  /** The call data. */
  data: Hex;
  /** The gas limit. */
  gas: bigint;
}

/** A transaction to sign on an `evm` network, as viem takes it. */
export type EvmTransaction = EvmFields &
  (
    | {
        /** A transaction of type 2. */
        type: "eip1559";
        /** The most to pay for a unit of gas, in wei. */
        maxFeePerGas: bigint;
        /** The most of that to give as a tip. */
        maxPriorityFeePerGas: bigint;
      }
    | {
        /** For a chain without type 2. */
        type: "legacy";
        /** The price of a unit of gas, in wei. */
        gasPrice: bigint;
      }
  );

/** A wallet's key. `Unsigned` is what the network's family gives it to sign. */
export interface Signer<Unsigned = never, Signed = unknown> {
  /** The wallet. */
  readonly address: string;
  /** Signs, and never sends. */
  signTransaction(transaction: Unsigned): Signed | Promise<Signed>;
}

/** A signer throws this when it will not sign. After any other error it is asked again. */
export class SignerRefusal extends Error {
  override name = "SignerRefusal";
}

type Quantity = "chainId" | "nonce" | "value" | "gas" | "maxFeePerGas" | "maxPriorityFeePerGas";

export function evmTransaction(unsigned: unknown): EvmTransaction {
  const given = unsigned as Record<Quantity | "data", Hex> & { to?: Hex; gasPrice?: Hex };
  const fields = {
    chainId: Number(given.chainId),
    nonce: Number(given.nonce),
    ...(given.to && { to: given.to }),
    value: BigInt(given.value),
    data: given.data,
    gas: BigInt(given.gas),
  };
  if (given.gasPrice) return { type: "legacy", ...fields, gasPrice: BigInt(given.gasPrice) };
  return {
    type: "eip1559",
    ...fields,
    maxFeePerGas: BigInt(given.maxFeePerGas),
    maxPriorityFeePerGas: BigInt(given.maxPriorityFeePerGas),
  };
}
