export { hasReplyChannelData, hasReplyContent } from "./lib/text/payloads/content.js";
export {
  resolveMessagePresentationActionValue,
  resolveMessagePresentationButtonAction,
  resolveMessagePresentationControlValue,
  resolveMessagePresentationOptionAction,
} from "./lib/text/presentation/actions.js";
export * from "./lib/text/presentation/adapt.js";
export * from "./lib/text/presentation/deliver.js";
export {
  renderMessagePresentationChartFallbackText,
  renderMessagePresentationFallbackText,
  renderMessagePresentationTableFallbackText,
} from "./lib/text/presentation/fallback.js";
export * from "./lib/text/presentation/legacy.js";
export {
  legacyInteractiveReplyToPresentation as interactiveReplyToPresentation,
  reduceLegacyInteractiveReply as reduceInteractiveReply,
  resolveLegacyInteractiveTextFallback as resolveInteractiveTextFallback,
} from "./lib/text/presentation/legacy.js";
export * from "./lib/text/presentation/normalize.js";
export {
  hasLegacyInteractiveReplyBlocks as hasInteractiveReplyBlocks,
  normalizeLegacyInteractiveReply as normalizeInteractiveReply,
} from "./lib/text/presentation/normalize.js";
export type * from "./lib/text/presentation/types.js";
