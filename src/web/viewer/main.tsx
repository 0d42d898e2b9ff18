import { render } from "preact";
import { startTheme } from "../shared/theme";
import { clientFor } from "./api/client";
import { followInput } from "./panels/follow-input";
import { Panels } from "./panels/panels";
import { followAddressBar } from "./shell/address-bar";
import { App } from "./shell/app";
import { Banner } from "./shell/banner";
import { firstProfile, keepPolling } from "./shell/connect";
import { Finder } from "./shell/finder";
import { Session } from "./shell/session";
import { SHELL } from "./strings/shell";
import { Timeline } from "./timeline/timeline";

async function start(root: HTMLElement): Promise<void> {
  startTheme();
  render(<p class="empty when-slow">{SHELL.opening}</p>, root);
  const client = clientFor(new URLSearchParams(location.search).get("token") ?? "");
  const profile = await firstProfile(client, (state) =>
    render(<Banner connection={state} />, root),
  );
  document.title = SHELL.title(profile.name);

  const session = new Session(client, profile, location.hash);
  followAddressBar(session);
  const timeline = new Timeline(session);
  const finder = new Finder(session, timeline);
  const panels = new Panels(session, timeline);
  followInput(panels);
  render(<App session={session} timeline={timeline} finder={finder} panels={panels} />, root);
  await keepPolling(session);
}

void start(document.getElementById("page") ?? document.body);
