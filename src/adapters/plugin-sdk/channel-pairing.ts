export {
  type ChannelPairingController,
  createChannelPairingChallengeIssuer,
  createChannelPairingController,
  createLoggedPairingApprovalNotifier,
  createPairingPrefixStripper,
  createTextPairingAdapter,
} from "./lib/access/pairing.js";
export { readChannelAllowFromStore, readChannelAllowFromStoreSync } from "./lib/access/pairing-store.js";
