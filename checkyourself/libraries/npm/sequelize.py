"""Sequelize."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import stores

LIBRARY = Library(
    "import { Sequelize } from 'sequelize'",
    Model(
        "**.{define,model}",
        stores.define,
        "new Sequelize(url).define('Note', {}).findByPk(input.id)",
        "read Note id=input",
    ),
)
