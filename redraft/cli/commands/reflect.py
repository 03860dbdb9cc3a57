from redraft.cli.launch import Launch, SourceFile, read


def reflect(source: SourceFile = None) -> Launch:
    """Write anything, and have a critic judge it against your criteria."""
    from redraft.graphs.reflect import create_reflection_graph

    return Launch(create_reflection_graph, {"source": read(source)})
