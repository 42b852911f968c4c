// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// An ERC-20 token that anyone can mint, and freeze for an owner.
contract Token {
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => bool) private frozen;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    function mint(address owner, uint256 value) external {
        totalSupply += value;
        balanceOf[owner] += value;
        emit Transfer(address(0), owner, value);
    }

    function freeze(address owner, bool on) external {
        frozen[owner] = on;
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        return pay(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        allowance[from][msg.sender] -= value;
        return pay(from, to, value);
    }

    function pay(address from, address to, uint256 value) internal virtual returns (bool) {
        require(!frozen[from], "the owner is frozen");
        balanceOf[from] -= value;
        balanceOf[to] += value;
        emit Transfer(from, to, value);
        return true;
    }
}

/// Moves nothing, and says so only in its return value.
contract FalseToken is Token {
    function pay(address, address, uint256) internal pure override returns (bool) {
        return false;
    }
}

/// Keeps a tenth of each payment.
contract FeeToken is Token {
    function pay(address from, address to, uint256 value) internal override returns (bool) {
        uint256 fee = value / 10;
        return super.pay(from, address(this), fee) && super.pay(from, to, value - fee);
    }
}
