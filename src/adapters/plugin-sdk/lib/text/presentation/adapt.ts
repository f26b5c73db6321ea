/** Fits a presentation to a channel. What the channel cannot show becomes text, so that nothing is lost. */

import { asPositiveSafeInteger } from "../../coerce/numbers.js";
import { truncateUtf16Safe } from "../../coerce/strings.js";
import { chunkItems } from "../outbound-chunks.js";
import { truncateCodePoints, truncateUtf8Prefix, utf8Length } from "../slices.js";
import { resolveMessagePresentationActionValue, resolveMessagePresentationButtonAction } from "./actions.js";
import { blockText, controlLines } from "./fallback.js";
import type {
  ChannelPresentationCapabilities as Capabilities,
  ControlLimits,
  MessagePresentation,
  MessagePresentationBlock,
  MessagePresentationButton,
} from "./types.js";

type Control = MessagePresentationButton;

const most = (limit: number | undefined): number => asPositiveSafeInteger(limit) ?? Infinity;

const capacityOf = (capabilities?: Capabilities): number => {
  const limits = capabilities?.limits?.actions;
  return Math.min(most(limits?.maxActions), most(limits?.maxRows) * most(limits?.maxActionsPerRow));
};

const isUsable = (control: Control, limits?: ControlLimits & { supportsDisabled?: boolean }): boolean => {
  const action = resolveMessagePresentationButtonAction(control);
  return (
    action !== undefined &&
    (!control.disabled || limits?.supportsDisabled === true) &&
    utf8Length(resolveMessagePresentationActionValue(action) ?? "") <= most(limits?.maxValueBytes)
  );
};

const fitted = (control: Control, limits?: ControlLimits & { supportsStyles?: boolean }): Control => {
  const copy = { ...control, label: truncateCodePoints(control.label, most(limits?.maxLabelLength)) };
  if (limits?.supportsStyles === false) delete copy.style;
  if (utf8Length(control.value ?? "") > most(limits?.maxValueBytes)) delete copy.value;
  return copy;
};

/** All of them in their order if they fit, and otherwise those of the highest priority, first. */
const best = (buttons: Control[], room: number): Control[] =>
  buttons.length <= room ? buttons : buttons.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0)).slice(0, room);

export const applyPresentationActionLimits = (buttons: readonly Control[], capabilities?: Capabilities): Control[] => {
  const limits = capabilities?.limits?.actions;
  const usable = buttons.filter((button) => isUsable(button, limits));
  return best(usable, capacityOf(capabilities)).map((button) => fitted(button, limits));
};

export const presentationPageSize = (
  capabilities?: Capabilities,
  reservedActions = 0,
  maxPageSize = Infinity,
): number => {
  const capacity = capacityOf(capabilities);
  const room = (capacity === Infinity ? maxPageSize : capacity) - Math.max(0, reservedActions);
  return Math.max(1, Math.min(room, maxPageSize));
};

const PREFIX = { characters: truncateCodePoints, "utf8-bytes": truncateUtf8Prefix, "utf16-units": truncateUtf16Safe };

const splitText = (text: string, capabilities?: Capabilities): string[] => {
  const { maxLength, encoding = "characters" } = capabilities?.limits?.text ?? {};
  const parts: string[] = [];
  for (let rest = text; rest; rest = rest.slice(parts.at(-1)?.length)) {
    const head = PREFIX[encoding](rest, most(maxLength)) || truncateCodePoints(rest, 1);
    parts.push(head.length < rest.length ? head.slice(0, head.lastIndexOf("\n") + 1) || head : head);
  }
  return parts;
};

export const adaptMessagePresentationForChannel = (params: {
  presentation: MessagePresentation;
  capabilities?: Capabilities;
}): MessagePresentation => {
  const { presentation, capabilities = {} } = params;
  const { actions, selects } = capabilities.limits ?? {};
  const perRow = most(actions?.maxActionsPerRow);
  const asText = (text: string, type: "text" | "context" = "context"): MessagePresentationBlock[] =>
    splitText(text, capabilities).map((part) => ({ type: capabilities.context === false ? "text" : type, text: part }));
  const leftOver = (heading: string, all: Control[], shown: Control[]): MessagePresentationBlock[] => {
    const kept = new Set(shown);
    const rest = all.filter((control) => !kept.has(control));
    return rest.length > 0 ? asText(`${heading}:\n${controlLines(rest)}`) : [];
  };
  const optionsOf = (all: Control[]): Control[] =>
    capabilities.selects === false
      ? []
      : all.filter((one) => isUsable(one, selects)).slice(0, most(selects?.maxOptions));

  // A menu takes one action and one row. The buttons of all blocks compete for what the menus leave.
  let menus = Math.min(
    presentation.blocks.filter((block) => block.type === "select" && optionsOf(block.options).length > 0).length,
    most(actions?.maxActions),
    most(actions?.maxRows),
  );
  let rows = most(actions?.maxRows) - menus;
  const roomInRows = (): number => (rows > 0 ? rows * perRow : 0);
  const usable = presentation.blocks
    .flatMap((block) => (block.type === "buttons" && capabilities.buttons !== false ? block.buttons : []))
    .filter((button) => isUsable(button, actions));
  const chosen = new Set(best(usable, Math.min(most(actions?.maxActions) - menus, roomInRows())));

  const adapt = (block: MessagePresentationBlock): MessagePresentationBlock[] => {
    switch (block.type) {
      case "buttons": {
        const shown = best(
          block.buttons.filter((button) => chosen.has(button)),
          roomInRows(),
        );
        const lines = chunkItems(
          shown.map((button) => fitted(button, actions)),
          perRow,
        );
        rows -= lines.length;
        return [...lines.map((buttons) => ({ ...block, buttons })), ...leftOver("Actions", block.buttons, shown)];
      }
      case "select": {
        const shown = menus > 0 ? optionsOf(block.options) : [];
        const rest = leftOver(block.placeholder ?? "Options", block.options, shown);
        if (shown.length === 0) return rest;
        menus--;
        const placeholder = block.placeholder && truncateCodePoints(block.placeholder, most(selects?.maxLabelLength));
        return [{ ...block, placeholder, options: shown.map((option) => fitted(option, selects)) }, ...rest];
      }
      case "divider":
        return capabilities.divider === false ? [] : [block];
      case "chart":
      case "table":
        return capabilities[`${block.type}s`] ? [block] : asText(blockText(block));
      default:
        return asText(block.text, block.type);
    }
  };

  const [title, ...overflow] = splitText(presentation.title ?? "", capabilities);
  return {
    ...presentation,
    ...(title && { title }),
    blocks: [...overflow.flatMap((text) => asText(text, "text")), ...presentation.blocks.flatMap(adapt)],
  };
};
