import type {
  ChannelSetupAdapter,
  ChannelSetupContract,
  ChannelSetupInput,
} from "../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../plugin-sdk/account-id.js";
import { moveSingleAccountChannelSectionToDefaultAccount, sectionOf } from "../../plugin-sdk/lib/setup/sections.js";
import { refusal, type Session } from "./session.js";

/** A config that is yet to be written, and what the channel wants done once it is. */
export interface Change {
  readonly cfg: OpenClawConfig;
  readonly accountId: string;
  readonly afterWrite?: (params: { previousCfg: OpenClawConfig; cfg: OpenClawConfig }) => unknown;
}

const adapterOf = ({ channel }: Session): ChannelSetupAdapter<unknown> | undefined =>
  channel.setupContract ?? channel.setup;

/** A new account must not inherit the credentials of the one that the channel has had so far. */
export const makeRoomFor = (session: Session, cfg: OpenClawConfig, accountId: string): OpenClawConfig =>
  accountId === DEFAULT_ACCOUNT_ID || Object.keys(sectionOf(cfg, session.id)).every((key) => key === "enabled")
    ? cfg
    : moveSingleAccountChannelSectionToDefaultAccount({
        cfg,
        channelKey: session.id,
        setupSurface: adapterOf(session),
      });

/** Takes input through the channel's parser, its check and its writer. */
export const applyInput = async (
  session: Session,
  cfg: OpenClawConfig,
  asked: string | undefined,
  given: ChannelSetupInput,
): Promise<Change> => {
  const { id, runtime } = session;
  const adapter = adapterOf(session);
  if (!adapter?.applyAccountConfig) {
    const fix = `Run "chela channels add ${id}" with no flags, or write channels.${id} in the config.`;
    throw refusal("channel_setup_unsupported", `The channel "${id}" cannot be set up by flags.`, fix);
  }
  const refuse = (why: string): never => {
    throw refusal("channel_setup_refused", session.redact(String(why)), `See "chela channels add ${id} --help".`);
  };
  const parsed = (adapter as Partial<ChannelSetupContract>).parseInput?.(given) ?? { ok: true, value: given };
  let input = parsed.ok ? parsed.value : refuse(parsed.error);
  const accountId = adapter.resolveAccountId?.({ cfg, accountId: asked, input }) ?? normalizeAccountId(asked);
  input = (await adapter.prepareAccountConfigInput?.({ cfg, accountId, input, runtime })) ?? input;
  const fault = adapter.validateInput?.({ cfg, accountId, input });
  if (fault) refuse(fault);
  return {
    cfg: adapter.applyAccountConfig({ cfg: makeRoomFor(session, cfg, accountId), accountId, input }),
    accountId,
    afterWrite: (written) => adapter.afterAccountConfigWritten?.({ ...written, accountId, input, runtime }),
  };
};
