"""`firstlang info`."""

from firstlang.cli.flags import BundleFolder, open_bundle


def info(bundle: BundleFolder = None) -> None:
    """Show a bundle's labels, models, figures and voters."""
    from firstlang.cli.printing import print_bundle

    print_bundle(open_bundle(bundle), voters=True)
