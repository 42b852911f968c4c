// A `SimpleAccount` as one of viem's smart accounts, behind the manual's signer.

import type { Signer } from "holdbook";
import { createClient, encodeFunctionData, type Hex, http, parseAbi } from "viem";
import {
  createBundlerClient,
  entryPoint07Abi,
  entryPoint07Address,
  formatUserOperationRequest,
  getUserOperationHash,
  toSmartAccount,
} from "viem/account-abstraction";
import { privateKeyToAccount } from "viem/accounts";

export interface AccountOrder {
  address: Hex;
  /** The bundler that the runner calls. */
  bundler: string;
  /** The bundler that estimates gas, which loses no message. */
  estimator: string;
  /** The manual's function, without its import. */
  signer: string;
}

const abi = parseAbi(["function execute(address to, uint256 value, bytes data)"]);
const entryPoint = { abi: entryPoint07Abi, address: entryPoint07Address, version: "0.7" } as const;
const unused = () => Promise.reject(new Error("a runner does not need this"));

export async function accountSigner(order: AccountOrder, rpc: string, key: Hex): Promise<Signer> {
  const [owner, client] = [privateKeyToAccount(key), createClient({ transport: http(rpc) })];
  const account = await toSmartAccount({
    client,
    entryPoint,
    getAddress: async () => order.address,
    getFactoryArgs: async () => ({}),
    getStubSignature: () => owner.signMessage({ message: "a stub" }),
    signMessage: unused,
    signTypedData: unused,
    async encodeCalls([{ to, value = 0n, data = "0x" }]) {
      return encodeFunctionData({ abi, args: [to, value, data] });
    },
    signUserOperation(operation) {
      const raw = getUserOperationHash({
        chainId: 31337,
        entryPointAddress: entryPoint.address,
        entryPointVersion: entryPoint.version,
        userOperation: { ...operation, sender: order.address },
      });
      return owner.signMessage({ message: { raw } });
    },
  });
  const bundler = createBundlerClient({ client, transport: http(order.estimator) });
  const manual = new Function("formatUserOperationRequest", `return ${order.signer}`);
  return manual(formatUserOperationRequest)(account, bundler);
}
