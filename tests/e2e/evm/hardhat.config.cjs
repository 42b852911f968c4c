module.exports = { networks: { hardhat: { mining: { auto: false } } } };
