export * from "./lib/drafts/controls.js";
export {
  deliverFinalizableDraftPreview,
  type LivePreviewFinalizerDraft as DraftPreviewFinalizerDraft,
} from "./lib/drafts/final-delivery.js";
export { createDraftStreamLoop, type DraftStreamLoop } from "./lib/drafts/stream-loop.js";
export * from "./lib/lifecycle/account.js";
export * from "./lib/lifecycle/run-queue.js";
export * from "./lib/lifecycle/watchdog.js";
