import { Select } from "../../shared/choices";
import { ZoomButtons } from "../../shared/commands";
import { SearchBox } from "../../shared/search-box";
import { COMMANDS } from "../commands";
import type { Stage } from "../drawing/stage";

export function Toolbar({ stage }: { stage: Stage }) {
  const { session } = stage;
  const { networks } = session.advice;
  const showHits = () => session.list !== "Operators" && session.browse("Operators");
  return (
    <div class="panel-head toolbar">
      <SearchBox
        label="Search operators"
        text={session.query}
        onText={(text) => session.search(text)}
        onMove={(by) => {
          showHits();
          session.step(by);
        }}
        onWanted={() => session.hits && showHits()}
      />
      <ZoomButtons stage={stage} commands={COMMANDS} />
      {networks.length > 1 && session.network && (
        <Select
          label="Graph"
          choices={networks}
          chosen={session.network}
          textOf={({ name }) => name}
          onChoose={(network) => session.showNetwork(network)}
        />
      )}
    </div>
  );
}
