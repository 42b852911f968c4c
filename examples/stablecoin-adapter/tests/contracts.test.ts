import assert from "node:assert/strict";
import { test } from "node:test";
import { chain as rules } from "holdbook";
import { type Address, encodeFunctionData, keccak256, zeroAddress } from "viem";
import { CONTRACTS, newAddress, startChain } from "../demo/chain.js";

test("only the hot wallet moves money, and a split's nonce works once", async (t) => {
  const chain = await startChain(newAddress());
  t.after(chain.stop);
  const { issuer: stranger, hotWallet, settlement, token, factory, splitter } = chain.addresses;
  await chain.client.impersonateAccount({ address: hotWallet });
  const salt = keccak256("0x01");
  const { initCodeHash } = chain;
  const proxy = rules.create2Address({ deployer: factory, salt, initCodeHash }) as Address;
  const at = (name: keyof typeof CONTRACTS, to: Address) => {
    const { abi } = CONTRACTS[name];
    return (from: Address, functionName: string, ...args: unknown[]) =>
      chain.transact(from, to, encodeFunctionData({ abi, functionName, args }));
  };

  const onFactory = at("DepositFactory", factory);
  await chain.transfer(proxy, "3");
  await chain.client.setBalance({ address: proxy, value: 7n });
  await assert.rejects(onFactory(hotWallet, "sweep", salt, token, 1n), /revert/);
  await onFactory(stranger, "deploy", salt);
  await onFactory(hotWallet, "deploy", salt);
  await assert.rejects(onFactory(stranger, "sweep", salt, token, 1n), /only the owner/);
  await assert.rejects(onFactory(hotWallet, "sweep", salt, stranger, 1n), /the token refused/);
  const onProxy = at("DepositProxy", proxy);
  await assert.rejects(onProxy(stranger, "send", token, stranger, 1n), /only the factory/);
  await onFactory(hotWallet, "sweep", salt, token, 2_000_000n);
  assert.deepEqual([await chain.balance(proxy), await chain.balance(hotWallet)], ["1", "2"]);
  await assert.rejects(onFactory(hotWallet, "sweep", salt, zeroAddress, 8n), /coin was not sent/);
  await onFactory(hotWallet, "sweep", salt, zeroAddress, 7n);
  assert.equal(await chain.client.getBalance({ address: proxy }), 0n);

  const [merchant, fees] = [newAddress(), newAddress()];
  const split = (from: Address, fee: bigint) =>
    at("Splitter", splitter)(from, "split", token, settlement, merchant, 9_000_000n, fees, fee, 0n);
  await chain.transfer(settlement, "20");
  await assert.rejects(split(stranger, 1_000_000n), /only the owner/);
  await assert.rejects(split(hotWallet, 12_000_000n), /the token refused/);
  await split(hotWallet, 1_000_000n);
  await assert.rejects(split(hotWallet, 1_000_000n), /not the next nonce/);
  assert.deepEqual([await chain.balance(merchant), await chain.balance(fees)], ["9", "1"]);
});
