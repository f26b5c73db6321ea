import * as Effect from "effect/Effect";
import type { ActionApi } from "../../domain/contract/sessions.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { makeTurnActions } from "../cron/turn-actions.js";
import type { RuntimeUser } from "../runtime/user.js";
import { makeAttachmentAction } from "./attachments.js";
import { makeWorkflowActions } from "./workflow-actions.js";

export type ActionNeeds = Effect.Effect.Context<typeof makeActionMaker>;

/**
 * Makes the `api` methods that act at once, for one generation, when it first calls one. Their arguments are as the
 * plugin gave them.
 */
export const makeActionMaker = Effect.gen(function* () {
  const workflowFor = yield* makeWorkflowActions;
  const turnsFor = yield* makeTurnActions;
  const attachmentFor = yield* makeAttachmentAction;
  return (owner: Owner, _user: RuntimeUser): Partial<ActionApi> => ({
    ...workflowFor(owner),
    ...turnsFor(owner),
    sendSessionAttachment: attachmentFor(owner),
  });
});
