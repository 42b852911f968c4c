// SPDX-License-Identifier: MIT OR Apache-2.0
// UNAUDITED. Written for a demo and its tests: do not trust it with money.
pragma solidity ^0.8.20;

import {IToken, callToken} from "./TokenCall.sol";

/// The code at a deposit address. It takes no arguments, so every account has the same init code.
contract DepositProxy {
    address private immutable factory = msg.sender;

    function send(address token, address to, uint256 amount) external {
        require(msg.sender == factory, "only the factory");
        if (token != address(0)) return callToken(token, abi.encodeCall(IToken.transfer, (to, amount)));
        // An address takes native coin until it has code, and that must not be stranded here.
        (bool sent,) = to.call{value: amount}("");
        require(sent, "the coin was not sent");
    }
}

/// Makes deposit addresses with CREATE2, and sweeps them to its owner, the hot wallet.
contract DepositFactory {
    address public immutable owner;
    bytes32 public immutable initCodeHash = keccak256(type(DepositProxy).creationCode);

    constructor(address owner_) {
        owner = owner_;
    }

    function addressOf(bytes32 salt) public view returns (address) {
        return address(uint160(uint256(keccak256(abi.encodePacked(hex"ff", this, salt, initCodeHash)))));
    }

    /// Anyone may call it, and again: the result is the same.
    function deploy(bytes32 salt) external {
        if (addressOf(salt).code.length == 0) new DepositProxy{salt: salt}();
    }

    /// Takes an amount and not the balance, so that a deposit that is not final yet stays behind.
    function sweep(bytes32 salt, address token, uint256 amount) external {
        require(msg.sender == owner, "only the owner");
        DepositProxy(addressOf(salt)).send(token, owner, amount);
    }
}
