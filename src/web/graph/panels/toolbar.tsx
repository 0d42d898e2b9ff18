import { useMemo } from "preact/hooks";
import { Checkbox, Select } from "../../shared/choices";
import { ZoomButtons } from "../../shared/commands";
import { Chip } from "../../shared/controls";
import { COMMANDS } from "../commands";
import type { Stage } from "../drawing/stage";
import type { Session } from "../state/session";

export function Toolbar({ stage }: { stage: Stage }) {
  const { session } = stage;
  return (
    <div class="panel-head toolbar">
      <div class="buttons">
        <Chip onClick={() => session.setAllOpen(true)}>Expand all</Chip>
        <Chip onClick={() => session.setAllOpen(false)}>Collapse all</Chip>
      </div>
      <MicroSteps session={session} />
      {session.result.hasGolden && (
        <Checkbox
          label="Link the sides"
          hint="Expanding and scrolling one side does the same on the other"
          checked={session.linked}
          onChange={(linked) => session.setOptions({ linked })}
        />
      )}
      <ZoomButtons stage={stage} commands={COMMANDS} />
    </div>
  );
}

function MicroSteps({ session }: { session: Session }) {
  const { microSteps } = session.result.trees.target.columns;
  const numbers = useMemo(() => [...new Set(microSteps)].sort((a, b) => a - b), [microSteps]);
  if (numbers.length < 2) return null;
  return (
    <Select
      label="Micro step"
      choices={[null, ...numbers]}
      chosen={session.microStep}
      textOf={(microStep) => String(microStep ?? "All")}
      onChoose={(microStep) => session.showMicroStep(microStep)}
    />
  );
}
