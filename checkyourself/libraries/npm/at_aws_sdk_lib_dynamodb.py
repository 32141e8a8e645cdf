"""DynamoDB, with plain values."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import dynamodb, stores

LIBRARY = Library(
    "import * as aws from '@aws-sdk/lib-dynamodb'",
    Model(
        "{Get,Put,Update,Delete,Query,Scan}Command "
        "DynamoDBDocument.from.{get,put,update,delete,query,scan}",
        dynamodb.request,
        "new aws.DeleteCommand({ TableName: 'notes', Key: { id: input.id } })",
        "delete notes id=input",
    ),
    Model(
        "{Batch,Transact}{Get,Write}Command DynamoDBDocument.from.{batch,transact}{Get,Write}",
        dynamodb.several,
        "new aws.TransactWriteCommand({ TransactItems: [{ Put: { TableName: 'notes', Item: { "
        "text: input.text } } }] })",
        "insert notes text=input",
    ),
    Model(
        "**.send",
        stores.executed,
        "aws.DynamoDBDocumentClient.from(client).send(new aws.ScanCommand({}))",
        "gives:Rows",
    ),
)
