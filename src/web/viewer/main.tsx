import { render } from "preact";
import { startTheme } from "../shared/theme";
import { clientFor } from "./api/client";
import { followAddressBar } from "./app/address-bar";
import { App, Banner } from "./app/app";
import { firstProfile, keepPolling } from "./app/connect";
import { followInput, Panels } from "./panels/panels";
import { Session } from "./shell/session";
import { SHELL } from "./strings/shell";
import { openTimeline } from "./timeline/open-timeline";
import { SliceSearch } from "./timeline/slice-search";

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
  const timeline = openTimeline(session);
  // The browser then asks before it closes the page.
  addEventListener("beforeunload", (event) => {
    if (timeline.markers.hasUnsavedChanges) event.preventDefault();
  });
  const sliceSearch = new SliceSearch(session, timeline);
  const panels = new Panels(session, timeline);
  followInput(panels);
  render(
    <App session={session} timeline={timeline} sliceSearch={sliceSearch} panels={panels} />,
    root,
  );
  await keepPolling(session);
}

void start(document.getElementById("page") ?? document.body);
