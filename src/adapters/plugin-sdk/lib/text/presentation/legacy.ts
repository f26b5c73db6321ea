/** Between presentations and the older interactive replies. */

import { isText } from "../../../../../domain/data.js";
import { resolveMessagePresentationActionValue, resolveMessagePresentationButtonAction } from "./actions.js";
import { blockText } from "./fallback.js";
import type {
  InteractiveReply,
  InteractiveReplyBlock,
  MessagePresentation,
  MessagePresentationBlock,
  MessagePresentationButton,
  MessagePresentationInteractiveBlock,
} from "./types.js";

export const isMessagePresentationInteractiveBlock = (
  block: MessagePresentationBlock,
): block is MessagePresentationInteractiveBlock => block.type === "buttons" || block.type === "select";

/** An action is also spelt in the older fields, and replaces what they held. */
const withOlderFields = (control: MessagePresentationButton): MessagePresentationButton[] => {
  const action = resolveMessagePresentationButtonAction(control, { modelPicker: true });
  if (!action) return [];
  const { value: _value, url: _url, webApp, web_app, ...rest } = control;
  if (!control.action) return [{ ...rest, value: control.value, url: control.url, webApp: webApp ?? web_app }];
  const value = resolveMessagePresentationActionValue(action);
  return [
    {
      ...rest,
      action,
      ...(value && { value }),
      ...(action.type === "url" && { url: action.url }),
      ...(action.type === "web-app" && action.url && { webApp: { url: action.url } }),
    },
  ];
};

const olderBlocks = (block: MessagePresentationBlock): InteractiveReplyBlock[] => {
  if (!isMessagePresentationInteractiveBlock(block)) {
    return block.type === "divider" ? [] : [{ type: "text", text: blockText(block) }];
  }
  const controls = (block.type === "buttons" ? block.buttons : block.options).flatMap(withOlderFields);
  if (controls.length === 0) return [];
  return [block.type === "buttons" ? { ...block, buttons: controls } : { ...block, options: controls }];
};

export const presentationToInteractiveReply = ({
  title,
  blocks,
}: MessagePresentation): InteractiveReply | undefined => {
  const all = [...(title ? [{ type: "text", text: title } as const] : []), ...blocks.flatMap(olderBlocks)];
  return all.length > 0 ? { blocks: all } : undefined;
};

export const presentationToInteractiveControlsReply = ({ blocks }: MessagePresentation): InteractiveReply | undefined =>
  presentationToInteractiveReply({ blocks: blocks.filter(isMessagePresentationInteractiveBlock) });

export const legacyInteractiveReplyToPresentation = ({ blocks }: InteractiveReply): MessagePresentation | undefined =>
  blocks.length > 0 ? { blocks: blocks.map((block) => ({ ...block })) } : undefined;

export const reduceLegacyInteractiveReply = <State>(
  interactive: InteractiveReply | undefined,
  initial: State,
  reduce: (state: State, block: InteractiveReplyBlock, index: number) => State,
): State => (interactive?.blocks ?? []).reduce((state, block, index) => reduce(state, block, index), initial);

export const resolveLegacyInteractiveTextFallback = (params: {
  text?: string;
  interactive?: InteractiveReply;
}): string | undefined => {
  const texts = (params.interactive?.blocks ?? []).map((block) => (block.type === "text" ? block.text.trim() : ""));
  return isText(params.text) ? params.text : texts.filter(Boolean).join("\n\n") || params.text;
};
