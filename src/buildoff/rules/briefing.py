"""A voxel contract in words, since the tools' schemas give neither the size nor the colours."""

from buildoff.rules.contract import Contract


def describe_terms(contract: Contract) -> str:
    lines = []
    if space := contract.space:
        x, y, z = (side - 1 for side in space.size)
        colors = ", ".join(f"{name} ({value})" for name, value in space.palette.items())
        lines += [
            f"The arena runs from [0, 0, 0] to [{x}, {y}, {z}], as [x, y, z] with y up.",
            f"Colours: {colors}{', or any #rrggbb' if space.color_mode == 'rgb' else ''}.",
        ]
    if budgets := contract.budgets:
        lines.append(
            f"Budgets: {budgets.actions} actions, {budgets.blocks_per_call} blocks in one call, "
            f"{budgets.total_blocks} blocks in all, and {budgets.seconds} seconds."
        )
    return "\n".join(lines)
