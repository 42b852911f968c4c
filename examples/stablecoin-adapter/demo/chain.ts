// A local chain with the contracts on it. It mines only when told to.

import { readFileSync } from "node:fs";
import {
  type Abi,
  type Address,
  createTestClient,
  encodeDeployData,
  encodeFunctionData,
  erc20Abi,
  formatUnits,
  getContractAddress,
  type Hex,
  http,
  keccak256,
  maxUint256,
  parseEther,
  parseGwei,
  parseUnits,
  publicActions,
  walletActions,
} from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { Child, local, until } from "./processes.js";

type Name = "Token" | "DepositFactory" | "DepositProxy" | "Splitter";

export const CONTRACTS: Record<Name, { abi: Abi; bytecode: Hex }> = JSON.parse(
  readFileSync(local("dist/contracts.json"), "utf8"),
);
export const DECIMALS = 6;
const BLOCK_SECONDS = 2;
const DAY_SECONDS = 86_400;

export const newAddress = () => privateKeyToAddress(generatePrivateKey());

export type Chain = Awaited<ReturnType<typeof startChain>>;

/** A block is final once four more are on it. Time starts a day ago, so blocks can come fast. */
export async function startChain(hotWallet: Address, chainId = 31337) {
  let url = "";
  const genesis = Math.floor(Date.now() / 1000) - DAY_SECONDS;
  const options = `--host 127.0.0.1 --port 0 --no-mining --slots-in-an-epoch 2 --chain-id ${chainId} --timestamp ${genesis}`;
  const program = local("../../tests/e2e/evm/node_modules/@foundry-rs/anvil/bin.mjs");
  const anvil = new Child([process.execPath, program, ...options.split(" ")], (line) => {
    if (line.startsWith("Listening on ")) url = `http://${line.split(" ")[2]}`;
  });
  await anvil.until("anvil's address", () => url);
  const transport = http(url, { timeout: 120_000, retryCount: 0 });
  const client = createTestClient({ mode: "anvil", transport, cacheTime: 0 })
    .extend(publicActions)
    .extend(walletActions);
  // The issuer has all the tokens, and plays everyone who pays in.
  const [issuer, settlement] = (await client.getAddresses()) as [Address, Address];
  const mine = (blocks = 1) => client.mine({ blocks });

  /** Sends a transaction and mines it, ahead of whatever else is waiting. */
  async function transact(account: Address, to: Address | null, data: Hex) {
    const gas = await client.estimateGas({ account, to, data, blockTag: "latest" });
    const fees = { maxFeePerGas: parseGwei("100"), maxPriorityFeePerGas: parseGwei("50") };
    const hash = await client.sendTransaction({ account, to, data, gas, ...fees, chain: null });
    await mine();
    const receipt = await client.getTransactionReceipt({ hash });
    if (receipt.status !== "success") throw new Error(`${hash} reverted`);
    return hash;
  }

  async function deploy(name: Name, ...args: unknown[]): Promise<Address> {
    const nonce = BigInt(await client.getTransactionCount({ address: issuer }));
    await transact(issuer, null, encodeDeployData({ ...CONTRACTS[name], args }));
    return getContractAddress({ from: issuer, nonce });
  }

  await client.setBlockTimestampInterval({ interval: BLOCK_SECONDS });
  await client.setBalance({ address: hotWallet, value: parseEther("10") });
  const token = await deploy("Token", "USDC", DECIMALS, parseUnits("1000000", DECIMALS));
  const factory = await deploy("DepositFactory", hotWallet);
  const splitter = await deploy("Splitter", hotWallet);
  const call = (functionName: "approve" | "transfer", ...args: [Address, bigint]) =>
    encodeFunctionData({ abi: erc20Abi, functionName, args });
  await transact(settlement, token, call("approve", splitter, maxUint256));
  await mine(8);

  return {
    url,
    client,
    addresses: { issuer, hotWallet, settlement, token, factory, splitter },
    initCodeHash: keccak256(CONTRACTS.DepositProxy.bytecode),
    mine,
    transact,
    deploy,
    transfer: (to: Address, amount: string, { from = issuer, of = token } = {}) =>
      transact(from, of, call("transfer", to, parseUnits(amount, DECIMALS))),
    async balance(owner: Address): Promise<string> {
      const read = { abi: erc20Abi, address: token, functionName: "balanceOf" } as const;
      return formatUnits(await client.readContract({ ...read, args: [owner] }), DECIMALS);
    },
    /** Mines a block whenever `look` finds nothing. */
    mineUntil: <Found>(what: string, look: () => Found | undefined | false) =>
      until(what, async () => look() || void (await mine()), 100),
    pooled: () =>
      until("a transaction in the pool", async () => (await client.getTxpoolStatus()).pending > 0),
    stop: () => anvil.stop(),
  };
}
