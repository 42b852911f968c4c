//! The names and codes of XRPL's binary format, from the `definitions.json` of xrpl-py 5.2. Only
//! what a transaction can hold is here.

pub(super) const UINT16: u8 = 1;
pub(super) const UINT32: u8 = 2;
pub(super) const UINT64: u8 = 3;
pub(super) const HASH128: u8 = 4;
pub(super) const HASH256: u8 = 5;
pub(super) const AMOUNT: u8 = 6;
pub(super) const BLOB: u8 = 7;
pub(super) const ACCOUNT: u8 = 8;
pub(super) const NUMBER: u8 = 9;
pub(super) const INT32: u8 = 10;
pub(super) const OBJECT: u8 = 14;
pub(super) const ARRAY: u8 = 15;
pub(super) const UINT8: u8 = 16;
pub(super) const HASH160: u8 = 17;
pub(super) const PATHS: u8 = 18;
pub(super) const HASHES: u8 = 19;
pub(super) const HASH192: u8 = 21;
pub(super) const ISSUE: u8 = 24;
pub(super) const BRIDGE: u8 = 25;
pub(super) const CURRENCY: u8 = 26;

/// A field's type code, and its code within that type.
pub(super) type FieldId = (u8, u8);

const FIELDS: &[(u8, &str)] = &[
    (
        UINT16,
        "TransactionType=2 SignerWeight=3 TransferFee=4 TradingFee=5 LedgerFixType=21 \
         ManagementFeeRate=22",
    ),
    (
        UINT32,
        "NetworkID=1 Flags=2 SourceTag=3 Sequence=4 Expiration=10 TransferRate=11 WalletSize=12 \
         DestinationTag=14 LastUpdateTime=15 QualityIn=20 QualityOut=21 OfferSequence=25 \
         LastLedgerSequence=27 OperationLimit=29 SetFlag=33 ClearFlag=34 SignerQuorum=35 \
         CancelAfter=36 FinishAfter=37 SettleDelay=39 TicketCount=40 TicketSequence=41 \
         NFTokenTaxon=42 OracleDocumentID=51 PermissionValue=52 ImmutableFlags=53 \
         PaymentInterval=55 GracePeriod=56 PaymentTotal=60 CoverRateMinimum=62 \
         CoverRateLiquidation=63 OverpaymentFee=64 InterestRate=65 LateInterestRate=66 \
         CloseInterestRate=67 OverpaymentInterestRate=68 SponsorFlags=74 SubscriptionDate=75 \
         RedemptionDate=76",
    ),
    (
        UINT64,
        "XChainClaimID=20 XChainAccountCreateCount=21 AssetPrice=23 MaximumAmount=24 MPTAmount=26",
    ),
    (HASH128, "EmailHash=1"),
    (
        HASH256,
        "PreviousTxnID=5 WalletLocator=7 AccountTxnID=9 NFTokenID=10 BookDirectory=16 \
         InvoiceID=17 Channel=22 CheckID=24 NFTokenBuyOffer=28 NFTokenSellOffer=29 DomainID=34 \
         VaultID=35 LoanBrokerID=37 LoanID=38 BlindingFactor=40 ObjectID=41",
    ),
    (
        AMOUNT,
        "Amount=1 Balance=2 LimitAmount=3 TakerPays=4 TakerGets=5 Fee=8 SendMax=9 DeliverMin=10 \
         Amount2=11 BidMin=12 BidMax=13 NFTokenBrokerFee=19 LPTokenOut=25 LPTokenIn=26 EPrice=27 \
         SignatureReward=29 MinAccountCreateAmount=30 MaxFee=33 FeeAmountDelta=34",
    ),
    (
        BLOB,
        "PublicKey=1 MessageKey=2 SigningPubKey=3 TxnSignature=4 URI=5 Signature=6 Domain=7 \
         MemoType=12 MemoData=13 MemoFormat=14 Fulfillment=16 Condition=17 DIDDocument=26 Data=27 \
         AssetClass=28 Provider=29 MPTokenMetadata=30 CredentialType=31 IssuerEncryptionKey=35 \
         HolderEncryptionKey=36 ZKProof=37 HolderEncryptedAmount=38 IssuerEncryptedAmount=39 \
         SenderEncryptedAmount=40 DestinationEncryptedAmount=41 AuditorEncryptedAmount=43 \
         AuditorEncryptionKey=44 AmountCommitment=45 BalanceCommitment=46",
    ),
    (
        ACCOUNT,
        "Account=1 Owner=2 Destination=3 Issuer=4 Authorize=5 Unauthorize=6 RegularKey=8 \
         NFTokenMinter=9 Holder=11 Delegate=12 OtherChainSource=18 OtherChainDestination=19 \
         AttestationSignerAccount=20 AttestationRewardAccount=21 Subject=24 Counterparty=26 \
         Sponsor=27 CounterpartySponsor=30 Sponsee=31",
    ),
    (
        NUMBER,
        "AssetsMaximum=3 DebtMaximum=7 LoanOriginationFee=9 LoanServiceFee=10 LatePaymentFee=11 \
         ClosePaymentFee=12 PrincipalRequested=14",
    ),
    (INT32, "RemainingOwnerCountDelta=2"),
    (
        OBJECT,
        "Memo=10 SignerEntry=11 Permission=15 Signer=16 AuthAccount=27 PriceData=32 Credential=33 \
         RawTransaction=34 BatchSigner=35 CounterpartySignature=37 SponsorSignature=38",
    ),
    (
        ARRAY,
        "Signers=3 SignerEntries=4 Memos=9 PriceDataSeries=24 AuthAccounts=25 \
         AuthorizeCredentials=26 UnauthorizeCredentials=27 AcceptedCredentials=28 Permissions=29 \
         RawTransactions=30 BatchSigners=31",
    ),
    (
        UINT8,
        "Scale=4 AssetScale=5 TickSize=16 WasLockingChainSend=19 WithdrawalPolicy=20 VaultKind=22",
    ),
    (PATHS, "Paths=1"),
    (HASHES, "NFTokenOffers=4 CredentialIDs=5"),
    (HASH192, "MPTokenIssuanceID=1"),
    (ISSUE, "Asset=3 Asset2=4"),
    (BRIDGE, "XChainBridge=1"),
    (CURRENCY, "BaseAsset=1 QuoteAsset=2"),
];

const TRANSACTION_TYPES: &str = "\
    Payment=0 EscrowCreate=1 EscrowFinish=2 AccountSet=3 EscrowCancel=4 SetRegularKey=5 \
    OfferCreate=7 OfferCancel=8 TicketCreate=10 SignerListSet=12 PaymentChannelCreate=13 \
    PaymentChannelFund=14 PaymentChannelClaim=15 CheckCreate=16 CheckCash=17 CheckCancel=18 \
    DepositPreauth=19 TrustSet=20 AccountDelete=21 NFTokenMint=25 NFTokenBurn=26 \
    NFTokenCreateOffer=27 NFTokenCancelOffer=28 NFTokenAcceptOffer=29 Clawback=30 AMMClawback=31 \
    AMMCreate=35 AMMDeposit=36 AMMWithdraw=37 AMMVote=38 AMMBid=39 AMMDelete=40 \
    XChainCreateClaimID=41 XChainCommit=42 XChainClaim=43 XChainAccountCreateCommit=44 \
    XChainAddClaimAttestation=45 XChainAddAccountCreateAttestation=46 XChainModifyBridge=47 \
    XChainCreateBridge=48 DIDSet=49 DIDDelete=50 OracleSet=51 OracleDelete=52 LedgerStateFix=53 \
    MPTokenIssuanceCreate=54 MPTokenIssuanceDestroy=55 MPTokenIssuanceSet=56 MPTokenAuthorize=57 \
    CredentialCreate=58 CredentialAccept=59 CredentialDelete=60 NFTokenModify=61 \
    PermissionedDomainSet=62 PermissionedDomainDelete=63 DelegateSet=64 VaultCreate=65 \
    VaultSet=66 VaultDelete=67 VaultDeposit=68 VaultWithdraw=69 VaultClawback=70 Batch=71 \
    LoanBrokerSet=74 LoanBrokerDelete=75 LoanBrokerCoverDeposit=76 LoanBrokerCoverWithdraw=77 \
    LoanBrokerCoverClawback=78 LoanSet=80 LoanDelete=81 LoanManage=82 LoanPay=84 \
    ConfidentialMPTConvert=85 ConfidentialMPTMergeInbox=86 ConfidentialMPTConvertBack=87 \
    ConfidentialMPTSend=88 ConfidentialMPTClawback=89 SponsorshipTransfer=90 SponsorshipSet=91";

const GRANULAR_PERMISSIONS: &str = "\
    TrustlineAuthorize=65537 TrustlineFreeze=65538 TrustlineUnfreeze=65539 AccountDomainSet=65540 \
    AccountEmailHashSet=65541 AccountMessageKeySet=65542 AccountTransferRateSet=65543 \
    AccountTickSizeSet=65544 PaymentMint=65545 PaymentBurn=65546 MPTokenIssuanceLock=65547 \
    MPTokenIssuanceUnlock=65548";

fn entries(table: &str) -> impl Iterator<Item = (&str, u32)> {
    table.split(' ').filter_map(|entry| {
        let (name, code) = entry.split_once('=')?;
        Some((name, code.parse().ok()?))
    })
}

fn code_in(table: &str, name: &str) -> Option<u32> {
    entries(table).find_map(|(known, code)| (known == name).then_some(code))
}

pub(super) fn field_id(name: &str) -> Option<FieldId> {
    FIELDS.iter().find_map(|(kind, table)| Some((*kind, code_in(table, name)?.try_into().ok()?)))
}

pub(super) fn field_name((kind, code): FieldId) -> Option<&'static str> {
    let (_, table) = FIELDS.iter().find(|(known, _)| *known == kind)?;
    entries(table).find_map(|(name, known)| (known == u32::from(code)).then_some(name))
}

pub(super) fn transaction_type(name: &str) -> Option<u32> {
    code_in(TRANSACTION_TYPES, name)
}

/// The permission to send a type of transaction has that type's code plus one.
pub(super) fn permission(name: &str) -> Option<u32> {
    transaction_type(name).map(|code| code + 1).or_else(|| code_in(GRANULAR_PERMISSIONS, name))
}
